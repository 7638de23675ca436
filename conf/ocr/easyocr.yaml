_target_: seethink.models.ocr.EasyOcrBackend
languages: ${dataset.languages}
weights: null  # a folder of EasyOCR's .pth files; by default it downloads them
