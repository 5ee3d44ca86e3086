// Requests to the plugin. Addresses are relative, so that they work under --path_prefix and proxies.

/** Each run's version, by its name. */
export async function listRuns() {
  return new Map(await (await request("runs")).json());
}

export async function ask(question, query) {
  return unpack(await (await request(`run/${question}?${new URLSearchParams(query)}`)).arrayBuffer());
}

export async function askForFile(question, query, body) {
  return (await request(`run/${question}?${new URLSearchParams(query)}`, body && { method: "POST", body })).blob();
}

async function request(address, init) {
  const response = await fetch(address, init).catch(() => {
    throw new Error("TensorBoard does not answer. Check that it is still running.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** The reverse of wire.py. */
function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)), (_, value) => {
    if (!value?.$array) return value;
    return new (value.$array === "float" ? Float32Array : Int32Array)(buffer, 4 + length + value.offset, value.length);
  });
}
