# The FLIP authors' captions for val_half_1, and those that their exemplars used for both history pools.
defaults: [file, _self_]
key: BLIP2_flan_t5_xxl
base_url: https://raw.githubusercontent.com/aplesner/FLIP-Reasoning-Challenge/0cc95dc6570aea017f3f1758d29e0ed4639d6ac6/experiments
published:
  exp0/captions/full_val_split_images__BLIP2_6_7B_COCO,BLIP2_flan_t5_xxl.json:
    "1c20e3672bb976be0c3ffa3e0539f86c9ac1f8a50261548397bea950744ff54d"
  exp4/sub_long_train_flips_set_images__BLIP2_flan_t5_xxl.json:
    "db84ca885d14b02b75124f8560b677f3ed55f741ef3a8c0463547d2e08c8cc82"
  exp4/sub_long_train_split_2__BLIP2_flan_t5_xxl.json:
    "20c875a7c545a4fb13b4b5785774b6e0d8ecd1fc8fa0269e734804fe1d8fd708"
