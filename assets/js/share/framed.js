// Inside another site's page, Chromium follows a download link without our partitioned cookie.
// A fetch has it.

/** @param {MouseEvent} event */
export async function fetchDownload(event) {
  const link = event.target instanceof Element && event.target.closest("a[download]");
  if (!(link instanceof HTMLAnchorElement && link.protocol.startsWith("http"))) return;
  event.preventDefault();
  const { download, fetched } = await import("./files.js");
  try {
    const response = await fetched(link.href);
    const name = response.headers.get("Content-Disposition")?.split("''")[1] ?? "";
    download(decodeURIComponent(name), await response.blob());
  } catch (error) {
    (await import("./dialog.js")).showRefusal(error);
  }
}
