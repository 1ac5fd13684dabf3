"""Stories from recordings and directories of frames. PyAV and the OCR models load lazily."""
