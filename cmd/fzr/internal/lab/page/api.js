const key = new URLSearchParams(location.search).get("key") ?? "";

// ask posts a question to the lab. An error's message is fit to show.
export async function ask(name, question, signal) {
  const response = await fetch(`api/${name}`, { method: "POST", headers: { "Lab-Key": key }, body: JSON.stringify(question), signal })
    .catch(() => Promise.reject(new Error("The lab does not answer. Is fzr lab still running?")));
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

// kept and keep hold a value through a reload of this tab, for this run of the lab.
export const kept = (name) => JSON.parse(sessionStorage.getItem(`${key} ${name}`));

export function keep(name, value) {
  try {
    sessionStorage.setItem(`${key} ${name}`, JSON.stringify(value));
  } catch {
    sessionStorage.removeItem(`${key} ${name}`); // it is too large, and an older one would mislead
  }
}

// ifSlow calls back if an answer is long in coming.
export function ifSlow(answer, callback) {
  const timer = setTimeout(callback, 400);
  return answer.finally(() => clearTimeout(timer));
}

// latest returns a function that runs a job, one at a time. Calls during a run lead
// to one more run, and give up the present one if it is slow.
export function latest(job, fail) {
  const patience = 500; // milliseconds
  let running, again, timer;
  return async function run() {
    if (running) {
      again = true;
      timer ??= setTimeout(() => running.abort(), patience);
      return;
    }
    do {
      again = false;
      running = new AbortController();
      await job(running.signal).catch((error) => running.signal.aborted || fail(error));
      timer = clearTimeout(timer);
    } while (again);
    running = undefined;
  };
}
