"""From text to tokens and terms."""
