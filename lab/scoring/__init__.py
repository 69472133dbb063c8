"""What a reply says and what that is worth: verdicts, flaw words, the right answer, and every metric."""
