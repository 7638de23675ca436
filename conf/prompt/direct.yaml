# Asks for the answer alone.
reasoning: false
wording: null  # a YAML or JSON file whose templates replace those of conf/wording/
decide: generate  # or choice (the answer tokens' probabilities), or likelihood (FLIP: the likelier order of captions)
swap: false       # also ask with the stacks swapped, or the options rotated

# MULTI only:
language: null        # zh (the default) or en; it changes the fixed sentences, not the question
system: separate      # the instruction part as a system message, or merged into the question, or none
background: true      # cast the model as an exam candidate and name the topic
knowledge: false      # add the topic's MULTI-Extend entry, with its pictures
example: false        # show one worked example
captions: appended    # captions and OCR text in a list after the question, or inline
in_turn: false        # modality=image: one picture a turn
blank_picture: false  # modality=image: give a question without pictures a black one
