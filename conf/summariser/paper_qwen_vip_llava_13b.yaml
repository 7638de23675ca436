# The FLIP authors' summaries for val_half_2.
defaults: [file, _self_]
key: Qwen_2_5_8bit__ViPLlava_13B
base_url: https://raw.githubusercontent.com/aplesner/FLIP-Reasoning-Challenge/0cc95dc6570aea017f3f1758d29e0ed4639d6ac6/experiments
published:
  exp2/full_val_split_half_2_Qwen_2_5_8bit__ViPLlava_13B,BLIP2_flan_t5_xxl_SUMMARY.json:
    "c621aa9dbbab03fce1d613ce4757c1fddcb9f1e190f19aec38b3056bd222631c"
