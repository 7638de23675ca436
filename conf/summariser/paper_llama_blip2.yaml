# The FLIP authors' summaries for val_half_1.
defaults: [file, _self_]
key: meta_Llama_3_1_70B__BLIP2_flan_t5_xxl
base_url: https://raw.githubusercontent.com/aplesner/FLIP-Reasoning-Challenge/0cc95dc6570aea017f3f1758d29e0ed4639d6ac6/experiments
published:
  exp2/full_val_split_images_meta_Llama_3_1_70B__BLIP2_flan_t5_xxl_SUMMARY.json:
    "be0e5827511d6cb9a90f4eb99ffc9f6d8b895fcbf6b316c063023e9e79829403"
