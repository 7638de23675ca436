# Asks for the answer alone.
reasoning: false
wording: null  # a YAML or JSON file whose templates replace those of conf/wording/
