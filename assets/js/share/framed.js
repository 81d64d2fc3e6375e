// Inside another site's page, Chromium follows a download link without our partitioned cookie.
// A fetch has it.

/** @param {MouseEvent} event */
export async function fetchDownload(event) {
  const link = event.target instanceof Element && event.target.closest("a[download]");
  if (!(link instanceof HTMLAnchorElement && link.protocol.startsWith("http"))) return;
  event.preventDefault();
  const { download } = await import("./files.js");
  const response = await fetch(link.href).catch(() => null);
  const name = response?.headers.get("Content-Disposition")?.split("''")[1];
  if (response?.ok && name) download(decodeURIComponent(name), await response.blob());
  else {
    const { showMessage } = await import("./dialog.js");
    showMessage("This cannot be saved", (await response?.text()) ?? "The server does not answer.");
  }
}
