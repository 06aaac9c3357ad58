"""An app that serves exchange rates, and does not start if one is missing."""
import argparse
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

sys.path.insert(0, "/srv/lib")
import table

parser = argparse.ArgumentParser()
parser.add_argument("--verbose", action="store_true")
parser.add_argument("--currency", default=os.environ.get("CURRENCY", "EUR"))
options = parser.parse_args()

rates = table.read("/etc/rates.conf")
if options.verbose:
    print(f"The known currencies are {', '.join(rates)}.", flush=True)
rate = rates[options.currency]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"1 USD is {rate} {options.currency}\n".encode())


HTTPServer(("", 8080), Handler).serve_forever()
