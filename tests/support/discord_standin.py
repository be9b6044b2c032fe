"""Stands in for one Discord webhook."""

import json
import time
from email.parser import BytesParser

from web_standin import Reply, WebStandIn

PATH = "/api/webhooks/1/secret"
REQUEST_LIMIT = 25 << 20
TOO_LARGE = Reply(413, {"message": "Request entity too large", "code": 40005})
UNKNOWN_MESSAGE = Reply(404, {"message": "Unknown Message", "code": 10008})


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

    def _form(self, request):
        """The message, and the files that come with it."""
        heading = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        form = BytesParser().parsebytes(heading + request.body)
        parts = {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in (form.get_payload() if form.is_multipart() else ())
        }
        message = json.loads(parts.pop("payload_json") if parts else request.body)
        fits = all(len(file) <= self.file_limit for file in parts.values()) and len(request.body) <= REQUEST_LIMIT
        return message if fits else None, parts

    def post(self, request):
        message, parts = self._form(request)
        if message is None:
            return TOO_LARGE
        if len(message["content"].encode("utf-16-le")) > 4000 or len(parts) > 10:
            return Reply(400, {"message": "Invalid Form Body", "code": 50035})
        self.messages.append(
            {
                **message,
                "files": list(parts.values()),
                "sent": list(parts.values()),
                "query": request.query,
                "at": time.monotonic(),
            }
        )
        if request.query.get("wait") != "true":
            return Reply(204)
        attachments = [{"id": str(index)} for index in range(len(parts))]
        return Reply(200, {"id": str(len(self.messages)), "attachments": attachments}, self.limit_headers)

    def _message(self, request):
        number = int(request.path.rpartition("/")[2])
        return next((message for message in self.messages[number - 1 : number] if message), None)

    def patch(self, request):
        if not (message := self._message(request)):
            return UNKNOWN_MESSAGE
        change, parts = self._form(request)
        if change is None:
            return TOO_LARGE
        message.update(change)
        if "attachments" not in change:
            return Reply(200, {})
        # An attachment that stays has the ID that it was given, as text. A new one has the number of its part.
        sent, listed = len(message["sent"]), [one["id"] for one in change["attachments"]]
        numbers = [int(one) if isinstance(one, str) else sent + one for one in listed]
        message["sent"] += parts.values()
        message["files"] = [message["sent"][number] for number in numbers]
        return Reply(200, {"attachments": [{"id": str(number)} for number in numbers]})

    def delete(self, request):
        """A deleted message stays in the list, empty."""
        if not (message := self._message(request)):
            return UNKNOWN_MESSAGE
        message.clear()
        return Reply(204)
