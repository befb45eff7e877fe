"""`python -m tests.download_models` puts every model that a test uses into the hub's cache (about 600 MB)."""

from topicspider.analysis.embeddings import models

UNQUANTISED = "sentence-transformers/all-MiniLM-L6-v2"

if __name__ == "__main__":
    for model in (models.ENGLISH, models.MULTILINGUAL, UNQUANTISED):
        models.load_model(model, [])
