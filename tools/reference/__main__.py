"""Write docs/reference anew: python -m tools.reference"""

from tools.reference.pages import FOLDER, pages

texts = pages()
for old in FOLDER.glob("*.md"):
    old.unlink()
for file, text in texts.items():
    file.write_text(text, "utf-8")
