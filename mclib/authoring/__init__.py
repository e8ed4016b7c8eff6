"""The course as it is handed out: its sheets, the steps that release them, the student wheel, a new class."""
