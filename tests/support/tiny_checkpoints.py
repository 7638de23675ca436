"""Tiny random checkpoints of real architectures. Every tokenizer has a token a character, and pads on the right."""

import string
from functools import partial

import tokenizers
import torch
import transformers as hf

SPECIAL = ["<pad>", "<s>", "</s>", "<unk>", "<think>", "</think>", "<|im_start|>", "<|vision_start|>", "<|vision_end|>"]
PAD, BOS, EOS = range(3)
VOCABULARY = {text: index for index, text in enumerate([*SPECIAL, *string.printable[:95], "\n"])}
SIDE, PATCH = 16, 4
LAYERS = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
VISION = LAYERS | {"image_size": SIDE, "patch_size": PATCH}
SLIDING = {"head_dim": 16, "sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]}
THOUGHT_TOKENS = ["<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|return|>", "◁think▷", "◁/think▷"]
THOUGHT_TOKENS += ["<|constrain|>", "<|eom|>"]
SQUARE = {"height": SIDE, "width": SIDE}


def chat_template(picture="", start="", opening=""):
    """Keeps pictures where they stand."""
    return (
        start + "{% for message in messages %}<|im_start|>{{ message.role }}: "
        "{% if message.content is string %}{{ message.content }}{% else %}{% for part in message.content %}"
        "{{ part.text if part.type == 'text' else '" + picture + "' }}{% endfor %}{% endif %}</s>{% endfor %}"
        "<|im_start|>assistant:" + opening
    )


# Like LLaVA's own, it gathers a message's pictures in front of its text.
PICTURES_FIRST = (
    "{% for message in messages %}{{ message.role | upper }}: "
    "{% for part in message.content if part.type == 'image' %}{{ '<image>\n' }}{% endfor %}"
    "{% for part in message.content if part.type == 'text' %}{{ part.text }} {% endfor %}{% endfor %}ASSISTANT:"
)


def tokenizer(frame="$A", extra=(), **options):
    """`frame` is what it puts around a text when asked for special tokens."""
    core = tokenizers.Tokenizer(tokenizers.models.BPE(VOCABULARY, [], unk_token="<unk>"))
    core.decoder = tokenizers.decoders.Fuse()
    core.add_special_tokens([*SPECIAL, *extra])
    core.post_processor = tokenizers.processors.TemplateProcessing(frame, special_tokens=[("<s>", BOS), ("</s>", EOS)])
    named = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
    return hf.TokenizersBackend(tokenizer_object=core, padding_side="right", **named | options)


def _ids(words):
    return {"vocab_size": len(words), "pad_token_id": PAD, "bos_token_id": BOS, "eos_token_id": EOS}


def _decoder(words, **more):
    return LAYERS | _ids(words) | {"num_key_value_heads": 2, "max_position_embeddings": 2048} | more


def _t5_config(words):
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 2}
    return hf.T5Config(**sizes, **_ids(words), decoder_start_token_id=PAD)


def _chat_model(model, extra=(), **more):
    words = tokenizer("<s> $A", extra, pad_token=None, chat_template=chat_template(start="<s>"))
    return model(model.config_class(**_decoder(words, **more))), words


def _gpt2():
    words = tokenizer(pad_token=None)
    config = hf.GPT2Config(n_embd=32, n_layer=2, n_head=2, n_positions=1024, tie_word_embeddings=False, **_ids(words))
    return hf.GPT2LMHeadModel(config), words


def _t5():
    words = tokenizer("$A </s>", bos_token=None, model_max_length=1024)
    return hf.T5ForConditionalGeneration(_t5_config(words)), words


def _llava(model, processor, pictures, **more):
    words = tokenizer("<s> $A", ["<image>"])
    config = model.config_class(
        vision_config=hf.CLIPVisionConfig(**VISION),
        text_config=hf.LlamaConfig(**_decoder(words)),
        image_token_index=words.convert_tokens_to_ids("<image>"),
        **more,
    )
    return model(config), processor(
        pictures(size={"shortest_edge": SIDE}, crop_size=SQUARE),
        words,
        patch_size=PATCH,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=PICTURES_FIRST,
    )


def _llava_next():
    grids = {"image_grid_pinpoints": [[SIDE, 2 * SIDE], [2 * SIDE, SIDE], [2 * SIDE, 2 * SIDE]]}
    pictures = partial(hf.LlavaNextImageProcessor, **grids)
    return _llava(hf.LlavaNextForConditionalGeneration, hf.LlavaNextProcessor, pictures, **grids)


def _blip():
    words = tokenizer("<s> $A </s>", bos_token=None, eos_token=None)
    # As in the real model, a caption ends at the separator, and `eos_token_id` is some other token.
    text = LAYERS | _ids(words) | {"sep_token_id": EOS, "eos_token_id": VOCABULARY["e"], "tie_word_embeddings": False}
    config = hf.BlipConfig(text_config=text, vision_config=VISION, tie_word_embeddings=False)
    return hf.BlipForConditionalGeneration(config), hf.BlipProcessor(hf.BlipImageProcessor(size=SQUARE), words)


def _opt_config(words):
    sizes = {key: value for key, value in LAYERS.items() if key != "intermediate_size"}
    return hf.OPTConfig(**sizes, **_ids(words), ffn_dim=48, tie_word_embeddings=False)


def _blip2(text_config, frame):
    words = tokenizer(frame)
    processor = hf.Blip2Processor(hf.BlipImageProcessor(size=SQUARE), words, num_query_tokens=8)
    config = hf.Blip2Config(
        vision_config=VISION,
        qformer_config=LAYERS | {"vocab_size": 8, "cross_attention_frequency": 1},
        text_config=text_config(words),
        num_query_tokens=8,
        image_token_index=words.convert_tokens_to_ids("<image>"),
    )
    return hf.Blip2ForConditionalGeneration(config), processor


def _mllama():
    words = tokenizer("<s> $A", ["<|python_tag|>", "<|image|>"])
    picture = words.convert_tokens_to_ids("<|image|>")
    vision = {key: value for key, value in VISION.items() if key != "num_attention_heads"}
    config = hf.MllamaConfig(
        vision_config=vision
        | {"attention_heads": 2, "num_global_layers": 1, "intermediate_layers_indices": [0], "vision_output_dim": 64},
        # As in the real model, the picture token lies beyond the tokens that can be generated.
        text_config=_decoder(words, vocab_size=picture, num_hidden_layers=3, cross_attention_layers=[1]),
        image_token_index=picture,
    )
    template = chat_template("<|image|>", start="<s>")
    processor = hf.MllamaProcessor(hf.MllamaImageProcessor(size=SQUARE), words, template)
    return hf.MllamaForConditionalGeneration(config), processor


def _qwen_vl(model, processor, vision, **rope):
    words = tokenizer(extra=["<|image_pad|>", "<|video_pad|>"], bos_token=None)
    marks = {"image": "image_pad", "video": "video_pad", "vision_start": "vision_start", "vision_end": "vision_end"}
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3]} | rope
    config = model.config_class(
        vision_config={"depth": 2, "hidden_size": 32, "num_heads": 2, "patch_size": PATCH} | vision,
        text_config=_decoder(words, rope_parameters=rope, head_dim=16),
        **{f"{name}_token_id": words.convert_tokens_to_ids(f"<|{mark}|>") for name, mark in marks.items()},
    )
    pictures = hf.Qwen2VLImageProcessor(patch_size=PATCH, size={"shortest_edge": 256, "longest_edge": 2048})
    template = chat_template("<|vision_start|><|image_pad|><|vision_end|>")
    return model(config), processor(pictures, words, hf.Qwen2VLVideoProcessor(), template)


def _gemma3():
    marks = {"boi_token": "<start_of_image>", "eoi_token": "<end_of_image>", "image_token": "<image_soft_token>"}
    words = tokenizer("<s> $A", [*marks.values(), "<start_of_turn>", "<end_of_turn>"], extra_special_tokens=marks)
    config = hf.Gemma3Config(
        vision_config=VISION,
        text_config=_decoder(words, **SLIDING, query_pre_attn_scalar=16, tie_word_embeddings=False),
        mm_tokens_per_image=4,
        tie_word_embeddings=False,
        **{f"{name}_index": words.convert_tokens_to_ids(mark) for name, mark in marks.items()},
    )
    template = chat_template("<start_of_image>", start="<s>")
    processor = hf.Gemma3Processor(hf.Gemma3ImageProcessor(size=SQUARE), words, template, image_seq_length=4)
    return hf.Gemma3ForConditionalGeneration(config), processor


def _idefics3():
    words = tokenizer(extra=["<image>", "<fake_token_around_image>", "<end_of_utterance>", "<global-img>"])
    pictures = hf.Idefics3ImageProcessor(size={"longest_edge": 2 * SIDE}, max_image_size={"longest_edge": SIDE})
    processor = hf.Idefics3Processor(pictures, words, image_seq_len=16, chat_template=chat_template("<image>", "<s>"))
    config = hf.Idefics3Config(
        vision_config=VISION,
        text_config=hf.LlamaConfig(**_decoder(words)),
        image_token_id=words.convert_tokens_to_ids("<image>"),
        scale_factor=1,
    )
    return hf.Idefics3ForConditionalGeneration(config), processor


BUILDERS = {
    "llama": partial(_chat_model, hf.LlamaForCausalLM),
    "qwen2": partial(_chat_model, hf.Qwen2ForCausalLM, hidden_size=64, intermediate_size=64),  # 4-bit blocks fit
    "phimoe": partial(_chat_model, hf.PhimoeForCausalLM, num_local_experts=4),
    "gpt2": _gpt2,
    "t5": _t5,
    "blip": _blip,
    "blip2_opt": partial(_blip2, _opt_config, "<s> $A"),
    "blip2_t5": partial(_blip2, _t5_config, "$A </s>"),
    "llava": partial(_llava, hf.LlavaForConditionalGeneration, hf.LlavaProcessor, hf.CLIPImageProcessor),
    "vip_llava": partial(
        _llava,
        hf.VipLlavaForConditionalGeneration,
        hf.LlavaProcessor,
        hf.CLIPImageProcessor,
        vision_feature_layer=[-2, 0],
    ),
    "llava_next": _llava_next,
    "mllama": _mllama,
    "qwen2_vl": partial(_qwen_vl, hf.Qwen2VLForConditionalGeneration, hf.Qwen2VLProcessor, {"embed_dim": 32}),
    "qwen2_5_vl": partial(
        _qwen_vl,
        hf.Qwen2_5_VLForConditionalGeneration,
        hf.Qwen2_5_VLProcessor,
        {"intermediate_size": 48, "out_hidden_size": 32, "window_size": 16, "fullatt_block_indexes": [1]},
    ),
    "qwen3_vl": partial(
        _qwen_vl,
        hf.Qwen3VLForConditionalGeneration,
        hf.Qwen3VLProcessor,
        {
            "intermediate_size": 48,
            "out_hidden_size": 32,
            "num_position_embeddings": 16,
            "deepstack_visual_indexes": [0],
        },
        mrope_section=[4, 2, 2],
    ),
    "gemma3": _gemma3,
    "qwen3": partial(_chat_model, hf.Qwen3ForCausalLM, head_dim=16, num_key_value_heads=1),
    "gpt_oss": partial(
        _chat_model, hf.GptOssForCausalLM, THOUGHT_TOKENS, **SLIDING, num_local_experts=4, intermediate_size=64
    ),
    "idefics3": _idefics3,
}


def _randomise(model):
    """The usual initial weights are so small, or even zero, that every input would get the same reply."""
    generator = torch.Generator().manual_seed(0)
    for name, weights in sorted(model.named_parameters()):
        if weights.dim() > 1:
            weights.data.normal_(0, 1.5 / weights[0].numel() ** 0.5, generator=generator)
            if "qformer" in name and "crossattention" in name:  # or the picture is averaged away
                weights.data *= 2
            if len(weights) >= len(VOCABULARY):  # a stray think tag would hide the reply
                weights.data[[VOCABULARY["<think>"], VOCABULARY["</think>"]]] = 0
        elif "decoder.final_layer_norm" in name:  # or tied embeddings make the last token the likeliest again
            weights.data.normal_(generator=generator)
        elif "gate" in name and "bias" not in name:
            weights.data.fill_(1)


def save_checkpoint(architecture, folder):
    hf.logging.disable_progress_bar()
    torch.manual_seed(0)
    model, processor = BUILDERS[architecture]()
    _randomise(model)
    if architecture == "gpt_oss":  # or it says only special tokens, and its reply is empty
        model.lm_head.weight.data[list(processor.added_tokens_decoder)] = 0
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder
