# The templates of FLIP's prompts. `{name}` is a placeholder; write `{{name}}` for the braces themselves.
system: ""

story_prompt: |-
  Below are two sequences of four pictures, each picture given by a short and possibly imperfect caption. One sequence is in an order that tells a story; the other has been shuffled.

  {stories}

  Which sequence tells the story? Reply with "Solution:" followed by its number, 1 or 2, and nothing else.

story_cot_prompt: |-
  Below are two sequences of four pictures, each picture given by a short and possibly imperfect caption. One sequence is in an order that tells a story; the other has been shuffled.

  {stories}

  Which sequence tells the story? Think it through briefly, then end with a line that has "Solution:" followed by its number, 1 or 2.

picture_prompt: |-
  Below are two sequences of four pictures. One sequence is in an order that tells a story; the other has been shuffled.

  {stories}

  Which sequence tells the story? Reply with "Solution:" followed by its number, 1 or 2, and nothing else.

picture_cot_prompt: |-
  Below are two sequences of four pictures. One sequence is in an order that tells a story; the other has been shuffled.

  {stories}

  Which sequence tells the story? Think it through briefly, then end with a line that has "Solution:" followed by its number, 1 or 2.

stacked_prompt: |-
  Below are two sequences of four pictures, each shown as one tall picture to be read from top to bottom. One sequence is in an order that tells a story; the other has been shuffled.

  {stories}

  Which sequence tells the story? Reply with "Solution:" followed by its number, 1 or 2, and nothing else.

stacked_cot_prompt: |-
  Below are two sequences of four pictures, each shown as one tall picture to be read from top to bottom. One sequence is in an order that tells a story; the other has been shuffled.

  {stories}

  Which sequence tells the story? Think it through briefly, then end with a line that has "Solution:" followed by its number, 1 or 2.

reframed_orders_prompt: |-
  Here are some pictures, each given by a letter and a short, possibly imperfect caption.

  {lettered_captions}

  They can be arranged in two ways, of which one tells a story:
  Order 1: {left_letters}
  Order 2: {right_letters}

  Which order tells the story? Reply with "Solution:" followed by its number, 1 or 2, and nothing else.

reframed_wording_prompt: |-
  Four pictures, each given by a short and possibly imperfect caption, have been put into two different orders. One of the orders makes more sense as a story.

  {stories}

  Which order is likelier to be the intended one? Reply with "Solution:" followed by its number, 1 or 2, and nothing else.

history_prompt: |-
  Each puzzle has two sequences of four pictures, each picture given by a short and possibly imperfect caption. One sequence is in an order that tells a story; the other has been shuffled. Here are earlier puzzles, with the answer that was given and whether it was right.

  {exemplars}

  Now a new puzzle.

  {stories}

  Which sequence tells the story? Reply with "Solution:" followed by its number, 1 or 2, and nothing else.
history_correct: "{stories}\nSolution: {true_answer}\nThat answer was right."
history_wrong: "{stories}\nSolution: {opposite_answer}\nThat answer was wrong."
history_separator: "\n\n"

# prompt.decide=choice: how the reply begins, before " 1" or " 2".
choice_lead: "Solution:"
# prompt.decide=likelihood: the text whose two orders are compared.
likelihood_lead: "A story in four pictures:"
likelihood_line: "\n{position}. {caption}"

stories: "Sequence 1:\n{left}\n\nSequence 2:\n{right}"
story_line: '- "{caption}"'  # may also use {position}, from 1 to 4
picture_line: "{picture}"
story_line_separator: "\n"
unseen_picture: not shown

# What stands for {caption} where OCR text is read.
ocr_alone: "a picture with the words: {ocr}"
no_ocr: a picture without words
caption_and_ocr: "{caption} (words in the picture: {ocr})"
