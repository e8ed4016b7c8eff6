"""The grader's side of the sandbox: it starts processes, watches them, and trusts nothing that they send."""
