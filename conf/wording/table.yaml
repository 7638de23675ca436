# The templates of dataset=table. They are joined as they stand, so each holds its own line breaks.
system: ""
option: "\n{letter}. {text}"

caption: "[Picture {number}: {caption}]"
ocr: "[Words in picture {number}: {ocr}]"
caption_and_ocr: "[Picture {number}: {caption} Words in it: {ocr}]"
no_ocr: it holds no words
unseen_picture: "[Picture {number} is not shown]"
picture_again: "[Picture {number}]"

ending_sa: "\nReply with the letter of the one right option, and nothing else."
ending_ma: "\nOne or more options are right. Reply with all of their letters, and nothing else."
ending_fb: "\nReply with the answer alone, as briefly as you can."
ending_sa_cot: "\nReason it out, then end on a new line with \"Answer:\" and the letter of the one right option."
ending_ma_cot: "\nOne or more options are right. Reason it out, then end on a new line with \"Answer:\" and all of their letters."
ending_fb_cot: "\nReason it out, then end on a new line with \"Answer:\" and the answer alone, as briefly as you can."
