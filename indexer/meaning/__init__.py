"""The sentence model, and the passages that it reads. Only a search or a build by meaning loads this."""
