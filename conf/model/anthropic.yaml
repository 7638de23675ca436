# Set model. For one that thinks unasked, anthropic_reasoning leaves more room.
backend: openai
roles: [captioner, summariser, reasoner]
base_url: https://api.anthropic.com/v1
api_key_env: ANTHROPIC_API_KEY
unsupported: [seed, reasoning_effort, top_k, repetition_penalty, logprobs]
temperature: auto  # 0 where the model takes it: before Claude 4.7, and with thinking off
thinking_field: thinking
