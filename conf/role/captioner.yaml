instruction: Describe this picture in one short sentence.
max_new_tokens: 48

# Extended captions: one call for each question, joined as question-answer pairs.
extended: auto  # true when a model summarises them
questions:
  - Describe this picture.
  - Who or what is the picture mainly about?
  - If it shows several people or things, how do they relate to each other?
  - What story might this scene be part of?
  - Does any sign, symbol or recurring shape give it a further meaning?
  - What is being done in it, and to what end?
