"""Sample synthesis, loss functions and the training loop."""
