"""CoNLL: a token to a line with its tags, and a blank line after each sentence."""
