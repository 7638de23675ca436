# The templates of MULTI's prompts in English. They are joined as they stand, so each holds its own line breaks.
# The two markers stay in Chinese because the official scoring rules know no others.
role: "You are sitting an exam in China. Next comes a {type} question on the topic \"{topic}\".\n"
role_without_topic: "You are sitting an exam in China. Next comes a {type} question.\n"
type_sa: single-choice
type_ma: multiple-choice
type_fb: fill-in
type_op: written

format_sa: Exactly one option is right. Reply with its capital letter alone, like C.
format_ma: Two or more options are right. Reply with their capital letters run together, like ABD, and nothing else.
format_fb: Every [MASK] is a blank. Fill them in order, one to a line, as briefly as you can.
format_op: Open your reply with "我的分析如下：", then make every point concisely, in the question's language.
format_sa_cot: Exactly one option is right. Write the final answer as its capital letter, like C.
format_ma_cot: Two or more options are right. Write the final answer as their capital letters run together, like ABD.
format_fb_cot: Every [MASK] is a blank. In the final answer fill them in order, one to a line, as briefly as you can.

guide_pure_text: "\nThe question has no figure; its text is all you need.\n"
guide_pure_text_with_blank_image: "\nThe question has no figure. The black picture has nothing to do with it.\n"
guide_image: "\nThe question comes with figures. Use them together with its text.\n"
guide_image_in_turn: "\nThe question has several figures, which arrive one to a turn. Take what notes you like on the way: only your last turn is marked.\n"
guide_caption: "\nA machine has put the question's figures into words, perhaps with gaps or slips. If that is too little to go on, do not guess: reply \"缺少图片信息\".\n"
guide_no_image: "\nThe question had figures, which you cannot see. If its text is too little to go on, do not guess: reply \"缺少图片信息\".\n"

example_sa: "\nPractice question:\n$3\\times 4=$[MASK]\nA. 7\nB. 12\nC. 34\nD. 1\nIts answer:\nB"
example_ma: "\nPractice question:\nThe even numbers among these are [MASK]\nA. 3\nB. 4\nC. 7\nD. 10\nIts answer:\nBD"
example_fb: "\nPractice question:\n$9-2=$[MASK]\nIts answer:\n7"
example_end: "\nThat was for practice. The real question follows.\n"

knowledge_intro: "\nBackground reading, which may have gaps or mistakes:\n"
caption_and_ocr: "{caption} (words in the picture: {ocr})"

ending_direct: "\nYour reply:"
ending_cot: "\nWrite out your reasoning first. Then start a new line with \"答案为：\" and put the answer after it."
ending_confirm: "\nNow write the final answer alone:"
