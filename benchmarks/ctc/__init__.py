"""The CTC decoder beside pyctcdecode and flashlight."""
