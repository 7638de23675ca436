"""A Llama checkpoint with a byte-level or character tokenizer as a GGUF file, in float32."""

import json

import gguf
import transformers


def _interleaved(weight, heads):
    """llama.cpp rotates neighbouring pairs of a head's values, where transformers pairs its two halves."""
    return weight.reshape(heads, 2, -1, weight.shape[-1]).swapaxes(1, 2).reshape(weight.shape)


def write_gguf(checkpoint, path, pre_tokenizer="smollm"):
    model = transformers.AutoModelForCausalLM.from_pretrained(checkpoint, dtype="float32")
    tokenizer, config = transformers.AutoTokenizer.from_pretrained(checkpoint), model.config
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])

    tokens = tokenizer.convert_ids_to_tokens(list(range(config.vocab_size)))
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    kinds = [gguf.TokenType.CONTROL if index in tokenizer.added_tokens_decoder else 1 for index in range(len(tokens))]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([token.replace(" ", "Ġ").replace("\n", "Ċ") for token in tokens])
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) for pair in merges] or ["ÿ ÿ"])  # the list may not be empty
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    heads = {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}
    for name, parameter in model.named_parameters():
        weight, count = parameter.detach().numpy(), heads.get(name.split(".")[-2])
        writer.add_tensor(names.get_name(name, [".weight"]), _interleaved(weight, count) if count else weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
