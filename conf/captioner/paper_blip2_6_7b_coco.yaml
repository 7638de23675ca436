# The FLIP authors' captions for val_half_1 and val_half_2.
defaults: [file, _self_]
key: BLIP2_6_7B_COCO
base_url: https://raw.githubusercontent.com/aplesner/FLIP-Reasoning-Challenge/0cc95dc6570aea017f3f1758d29e0ed4639d6ac6/experiments
published:
  exp0/captions/full_val_split_images__BLIP2_6_7B_COCO,BLIP2_flan_t5_xxl.json:
    "1c20e3672bb976be0c3ffa3e0539f86c9ac1f8a50261548397bea950744ff54d"
  exp0/captions/full_val_split_half_2__BLIP2_6_7B_COCO,BLIP2_2_7B.json:
    "ef8175ee8a92823e6673c4d8f6d418fc0af83cc55943feb98194c815d70ef794"
