// Requests to the server. Each failure becomes an Error whose message can be shown.

const GONE = "the server does not answer; start it again with mixwell serve";

async function request(address, options) {
  const response = await fetch(address, options).catch(() => Promise.reject(new Error(GONE)));
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const getSetup = async () => (await request("api/setup")).json();
export const getExample = async (kind) => (await (await request(`api/examples/${kind}`)).json()).text;

/** The answer to a question. Aborting `signal` closes the connection, which ends the search. */
export async function crack(question, signal, onProgress) {
  const headers = { "Content-Type": "application/json" };
  const response = await request("api/crack", { method: "POST", headers, body: JSON.stringify(question), signal });
  const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
  let unfinished = "";
  for (;;) {
    const { value } = await reader.read().catch(() => ({}));
    if (!value) throw new Error(GONE);
    const lines = decoder.decode(value, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const { progress, answer, error } of lines.map((line) => JSON.parse(line))) {
      if (error) throw new Error(error);
      if (answer) return answer;
      onProgress(progress);
    }
  }
}
