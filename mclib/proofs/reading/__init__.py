"""From text to syntax trees: `markup`, `lexer`, then `parser` for keywords and `prose` for all else."""
