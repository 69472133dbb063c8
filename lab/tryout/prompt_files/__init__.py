"""Reading a prompt file as the tool that owns it does: `sources` finds its bytes, and `formats` the text to send."""
