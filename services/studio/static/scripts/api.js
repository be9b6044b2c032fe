// Calls to the studio's server. A failure is an Error with a message for people, and a `status` unless none answered.

export async function call(method, path, body, options = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const request = isJson ? { body: JSON.stringify(body), headers: { "content-type": "application/json" } } : { body };
  let response;
  try {
    response = await fetch(`/api/${path}`, { method, ...request, ...options });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("The studio has stopped. Start it again, and this page carries on.");
  }
  const answer = await response.json().catch(() => ({ message: `The studio failed (${response.status}). Its terminal says why.` }));
  if (!response.ok) throw Object.assign(new Error(answer.message), { status: response.status });
  return answer;
}

export const get = (path, query = {}) => call("GET", `${path}?${new URLSearchParams(query)}`);

/** Plays a video while the server is still drawing it. Resolves when all of it has come. */
export async function stream(video, address, duration, signal) {
  const type = 'video/mp4; codecs="avc1.42c01f, mp4a.40.2"';
  if (!window.MediaSource?.isTypeSupported(type)) throw new Error("This browser cannot play H.264 video. Try Firefox, Chrome or Edge.");
  const reader = (await fetch(address, { signal })).body.getReader();
  let chunk = await reader.read(); // the picture before stays until there is a new one
  const source = new MediaSource();
  const next = (target, name) => new Promise((resolve, reject) => {
    signal.throwIfAborted();
    target.addEventListener(name, resolve, { once: true });
    signal.addEventListener("abort", () => reject(signal.reason));
  });
  signal.throwIfAborted();
  URL.revokeObjectURL(video.src);
  video.src = URL.createObjectURL(source);
  await next(source, "sourceopen");
  const buffer = source.addSourceBuffer(type);
  source.duration = duration;
  for (; !chunk.done; chunk = await reader.read()) {
    buffer.appendBuffer(chunk.value);
    await next(buffer, "updateend");
  }
  await call("GET", `${address.replace("/api/", "")}/outcome`, undefined, { signal });
  source.endOfStream();
}
