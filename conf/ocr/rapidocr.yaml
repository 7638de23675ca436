# Reads Chinese and English, with weights that ship in its package. Needs the extra `rapidocr`.
_target_: seethink.models.ocr.RapidOcrBackend
