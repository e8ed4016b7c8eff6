"""The search for derivations. It is not trusted: all it can do is call the kernel's rules."""
