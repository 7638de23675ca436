subset: test
captioner: fake
reasoner: fake
set:
  name: v1
  captioner.instruction: Describe.
  captioner.max_new_tokens: 48
  captioner.temperature: 0
  reasoner.max_new_tokens: 32
  reasoner.temperature: 0
  prompt.wording: wording.yaml
