"""The table page as one HTML file, with its Python running in the browser under Pyodide.

At export, `page.py` makes the file from the `runtime`, our `program` and the game's `contents`, each a `bundle`.
In the browser, `static/transport.js` stands in for the page's own, and takes each request to `worker.py`.
"""
