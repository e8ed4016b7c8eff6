"""From whatever a student handed in to the cells that will run. Submitted files are never changed.

`finding` says which file is which notebook, `matching` says which cell is which,
`placing` puts the sheet's own cells back, and `definitions` sees that each test meets its answer.
`plan.repair` composes the last three.
"""
