"""The picture encoder on tiny dual encoders with random weights."""

import numpy as np
import pytest
from flips import picture_bytes

from seethink import Message, PictureFile, Request
from seethink.core.schema import RuntimeConfig
from seethink.models.encoders import PictureEncoder, unpacked

pytestmark = pytest.mark.slow

TOWER = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.mark.parametrize(
    ("family", "size", "dtype"), [("Siglip", 32, None), ("CLIP", 48, None), ("Siglip", 32, "bfloat16")]
)
def test_a_dual_encoder_gives_its_vision_towers_vector(tmp_path, family, size, dtype):
    import torch
    import transformers

    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(
        text_config=TOWER, vision_config=TOWER | {"image_size": 32, "patch_size": 16}
    )
    model, processor = (
        transformers.AutoModel.from_config(config).eval(),
        getattr(transformers, f"{family}ImageProcessor")(),
    )
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    (tmp_path / "a.png").write_bytes(picture_bytes("a"))
    picture = PictureFile("a", tmp_path / "a.png", "a.png")
    encoder = PictureEncoder(RuntimeConfig(), model=str(tmp_path), size=size, dtype=dtype)

    ((_, reply),) = encoder.generate([Request((Message("user", (picture,)),))])

    pixels = processor(picture.open().resize((size, size)), do_resize=False, do_center_crop=False, return_tensors="pt")
    expected = model.get_image_features(**pixels, interpolate_pos_encoding=size != 32).pooler_output[0]
    np.testing.assert_allclose(unpacked(reply.vector), expected.detach(), atol=0.1 if dtype else 1e-5)
