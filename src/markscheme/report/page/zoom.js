// An enlarged picture, in a dialog that the page holds.

const zoomed = document.getElementById("zoom");
const zoomedImage = zoomed.querySelector("img");
const zoomPane = zoomed.querySelector(".pane");

function zoom(image) {
  Object.assign(zoomedImage, { src: image.src, alt: image.alt });
  // On a phone, a picture that only fills the screen is no larger than it was.
  zoomedImage.classList.toggle("large", matchMedia("(max-width: 800px)").matches);
  if (!zoomed.open) zoomed.showModal();
  zoomPane.scrollTo((zoomedImage.clientWidth - zoomPane.clientWidth) / 2, 0);
  zoomPane.focus();
}

// Changes between the two sizes, and keeps the place that was clicked in the middle.
function enlarge({ offsetX, offsetY } = {}) {
  const across = offsetX == null ? 0.5 : offsetX / zoomedImage.clientWidth;
  const down = offsetY == null ? 0 : offsetY / zoomedImage.clientHeight;
  zoomedImage.classList.toggle("large");
  zoomPane.scrollTo(across * zoomedImage.clientWidth - zoomPane.clientWidth / 2, down * zoomedImage.clientHeight - zoomPane.clientHeight / 2);
}

zoomedImage.addEventListener("click", enlarge);
zoomPane.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (["+", "=", "-"].includes(key) && !ctrlKey && !metaKey) enlarge();
});
