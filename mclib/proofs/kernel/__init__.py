"""The trusted part of the prover. A fault anywhere else can lose a proof, but cannot make a false one."""
