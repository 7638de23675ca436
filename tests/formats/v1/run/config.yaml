format_version: 1
name: v1
experiment_id: 3c1044d09d3c
dataset:
  choice: sample
  benchmark: seethink.benchmarks.flip
  source: []
  bundled: data/sample
  repo: null
  revision: null
  fingerprint: 4abfacca8b925576e59a35a531749983fffb86e5919702271b675f33688461c7
subset:
  split: test
  named: []
  ids: null
  limit: null
  seed: 0
  choice: test
  covered: false
  consensus: []
support:
  split: null
  named: []
  ids: null
  limit: null
  seed: 0
questions:
  choice: all
  types: []
modality:
  choice: caption
  captions: true
  pictures: none
captioner:
  choice: fake
  label: fake
  _target_: fake_models.Scripted
  sees_pictures: true
  instruction: Describe.
  max_new_tokens: 48
  temperature: 0.0
  top_p: null
  top_k: null
  repetition_penalty: null
  seed: null
  attempt: 1
  accept_errors: 0.0
  price_input: null
  price_output: null
  max_cost: null
  model: captioner
  stop: stop
  text: picture PICTURE
  trigger: null
reasoner:
  choice: fake
  label: fake
  _target_: fake_models.Scripted
  sees_pictures: true
  instruction: null
  max_new_tokens: 32
  temperature: 0.0
  top_p: null
  top_k: null
  repetition_penalty: null
  seed: null
  attempt: 1
  accept_errors: 0.0
  price_input: null
  price_output: null
  max_cost: null
  model: reasoner
  stop: stop
  text: 'Solution: PARITY'
  trigger: null
prompt:
  choice: direct
  reasoning: false
  wording: wording.yaml
wording:
  system: ''
  story_prompt: '{stories}

    Which?'
  story_cot_prompt: 'Below are two sequences of four pictures, each picture given by a short and possibly imperfect
    caption. One sequence is in an order that tells a story; the other has been shuffled.


    {stories}


    Which sequence tells the story? Think it through briefly, then end with a line that has "Solution:" followed
    by its number, 1 or 2.'
  picture_prompt: 'Below are two sequences of four pictures. One sequence is in an order that tells a story; the
    other has been shuffled.


    {stories}


    Which sequence tells the story? Reply with "Solution:" followed by its number, 1 or 2, and nothing else.'
  picture_cot_prompt: 'Below are two sequences of four pictures. One sequence is in an order that tells a story;
    the other has been shuffled.


    {stories}


    Which sequence tells the story? Think it through briefly, then end with a line that has "Solution:" followed
    by its number, 1 or 2.'
  stories: '1:

    {left}

    2:

    {right}'
  story_line: '{caption}'
  picture_line: '{picture}'
  story_line_separator: '

    '
  unseen_picture: not shown
files: {}
packages:
  seethink: 0.1.0
  torch: 2.14.1
  transformers: 5.27.1
  tokenizers: 0.23.3
  pillow: 13.0.0
  hydra-core: 1.3.8
  dvc: 3.67.1
