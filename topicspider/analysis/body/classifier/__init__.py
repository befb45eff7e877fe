"""The trained block classifier. `topicspider.training` fits it with scikit-learn; numpy alone evaluates it."""
