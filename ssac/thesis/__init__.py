"""The claims, printed figures and oddities of the thesis and the survey, and the verdict page."""
