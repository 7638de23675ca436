# The templates of MULTI's prompts in Chinese. They are joined as they stand, so each holds its own line breaks.
role: "你正在参加一场中国的考试。下面是一道{type}题，考点是“{topic}”。\n"
role_without_topic: "你正在参加一场中国的考试。下面是一道{type}题。\n"
type_sa: 单选
type_ma: 多选
type_fb: 填空
type_op: 解答

format_sa: 各选项中恰有一项正确。回复时只写该项的大写字母，例如 C。
format_ma: 各选项中至少有两项正确。回复时把它们的大写字母连写，例如 ABD，其余一概不写。
format_fb: 每处 [MASK] 是一个空。按顺序填写，一行一空，越简短越好。
format_op: 回复先写“我的分析如下：”，再用简洁的话把要点讲全。
format_sa_cot: 各选项中恰有一项正确。最终答案写成该项的大写字母，例如 C。
format_ma_cot: 各选项中至少有两项正确。最终答案写成连写的大写字母，例如 ABD。
format_fb_cot: 每处 [MASK] 是一个空。最终答案按顺序填写，一行一空，越简短越好。

guide_pure_text: "\n本题没有配图，只看文字即可。\n"
guide_pure_text_with_blank_image: "\n本题没有配图，附上的黑色图片与题目无关，只看文字即可。\n"
guide_image: "\n本题有配图，作答时图文都要看。\n"
guide_image_in_turn: "\n本题有几张配图，会分几轮发给你，每轮一张。前几轮可以随意记下想法，计分只看最后一轮。\n"
guide_caption: "\n本题的配图已由机器转写成文字，可能有遗漏或差错。若凭现有内容无法判断，不要猜，回复“缺少图片信息”。\n"
guide_no_image: "\n本题原有配图，但这次看不到。若单凭文字无法判断，不要猜，回复“缺少图片信息”。\n"

example_sa: "\n例题：\n$3\\times 4=$[MASK]\nA. 7\nB. 12\nC. 34\nD. 1\n例题的答案：\nB"
example_ma: "\n例题：\n下列各数中，偶数有[MASK]\nA. 3\nB. 4\nC. 7\nD. 10\n例题的答案：\nBD"
example_fb: "\n例题：\n$9-2=$[MASK]\n例题的答案：\n7"
example_end: "\n例题到此为止，正式的题目在下面。\n"

knowledge_intro: "\n参考资料（未必齐全，也未必都对，请自行取舍）：\n"
caption_and_ocr: "{caption}（图中文字：{ocr}）"

ending_direct: "\n请作答："
ending_cot: "\n请先写出推理过程，最后另起一行写“答案为：”，紧接着写答案。"
ending_confirm: "\n现在只写出最终答案："
