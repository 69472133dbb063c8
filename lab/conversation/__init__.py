"""From a study to trees of messages, and the blocks in which they are generated."""
