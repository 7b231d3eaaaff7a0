from docs.generate.pages import DOCS, generated_files

for name, text in generated_files().items():
    (DOCS / name).write_text(text)
