"""The pretrained language model, which turns a text into a vector."""
