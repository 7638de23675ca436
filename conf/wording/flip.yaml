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

stories: "Sequence 1:\n{left}\n\nSequence 2:\n{right}"
story_line: '- "{caption}"'  # may also use {position}, from 1 to 4
picture_line: "{picture}"
story_line_separator: "\n"
unseen_picture: not shown
