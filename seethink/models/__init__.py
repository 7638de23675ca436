"""Back ends. Only this package imports torch, an SDK or an OCR engine, and only when it must."""
