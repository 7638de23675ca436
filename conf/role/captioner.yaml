instruction: Describe this picture in one short sentence.  # {question} and {options} are filled in for each item
max_new_tokens: auto  # 1,024, or less if the context is smaller; `short` is 512

# Extended captions: one call for each question, joined as question-answer pairs.
extended: auto  # true when a model summarises them
questions:
  - Describe this picture.
  - Who or what is the picture mainly about?
  - If it shows several people or things, how do they relate to each other?
  - What story might this scene be part of?
  - Does any sign, symbol or recurring shape give it a further meaning?
  - What is being done in it, and to what end?

# Two steps: the reasoner reads the question and says what to look for, and the captioner looks.
guided: false
guide: |-
  Someone will describe a picture to you, and from their words alone you will have to answer this:

  {question}
  {options}

  Do not answer yet. Tell them in one sentence what to look for in the picture.
guided_ending: "\nLook for this in particular: {look_for}"  # follows the instruction, unless that holds {look_for}
