# The FLIP authors' summaries for val_half_2. A second file of theirs differs on 1,963 pictures.
defaults: [file, _self_]
key: Qwen_2_5_8bit__BLIP2_flan_t5_xxl
base_url: https://raw.githubusercontent.com/aplesner/FLIP-Reasoning-Challenge/0cc95dc6570aea017f3f1758d29e0ed4639d6ac6/experiments
published:
  exp2/full_val_split_half_2_Qwen_2_5_8bit__BLIP2_flan_t5_xxl,ViPLlava_7B_SUMMARY.json:
    "7351136f2429f7cbf2f5444c7b37133226996ba8db094790ef63162357867141"
