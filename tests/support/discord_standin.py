"""Stands in for one Discord webhook."""

import json
import time
from email.parser import BytesParser

from web_standin import Reply, WebStandIn

PATH = "/api/webhooks/1/secret"


class DiscordStandIn(WebStandIn):
    def __init__(self):
        super().__init__()
        self.webhook = self.url + PATH
        self.messages, self.file_limit, self.limit_headers = [], 10 << 20, ()

    def kind(self, request):
        return request.method.lower() if request.path.startswith(PATH) else "unknown"

    def unknown(self, request):
        return Reply(404, {"message": "Unknown Webhook", "code": 10015})

    def get(self, request):
        return Reply(200, {"name": "Clips"})

    def post(self, request):
        heading = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        form = BytesParser().parsebytes(heading + request.body)
        parts = {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in (form.get_payload() if form.is_multipart() else ())
        }
        message = json.loads(parts.pop("payload_json") if parts else request.body)
        if any(len(file) > self.file_limit for file in parts.values()):
            return Reply(413, {"message": "Request entity too large", "code": 40005})
        if len(message["content"].encode("utf-16-le")) > 4000 or len(parts) > 10:
            return Reply(400, {"message": "Invalid Form Body", "code": 50035})
        self.messages.append({**message, "files": list(parts.values()), "query": request.query, "at": time.monotonic()})
        if request.query.get("wait") != "true":
            return Reply(204)
        return Reply(200, {"id": str(len(self.messages))}, self.limit_headers)

    def patch(self, request):
        self.messages[int(request.path.rpartition("/")[2]) - 1].update(json.loads(request.body))
        return Reply(200, {})
