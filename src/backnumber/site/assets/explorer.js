// The trajectory's explorer, and the before-and-after sliders of redesigns.
"use strict";

for (const explorer of document.querySelectorAll(".explorer")) {
  const findElement = (selector) => explorer.querySelector(selector);
  const [area, slider, playButton] = [".points", "input", "button"].map(findElement);
  const points = [...area.children];
  let timer = 0;

  const showPeriod = (index) => {
    const { period, image, note } = points[index].dataset;
    findElement(".selected")?.classList.remove("selected");
    points[index].classList.add("selected");
    slider.value = index;
    slider.setAttribute("aria-valuetext", `${period}, ${note}`);
    Object.assign(findElement(".viewer img"), { src: image, alt: `Mean page of ${period}` });
    findElement(".viewer a").href = image;
    findElement(".viewer b").textContent = period;
    findElement(".viewer span").textContent = note;
  };
  const stopPlayback = () => {
    clearInterval(timer);
    timer = 0;
    playButton.textContent = "Play";
  };
  const showNearestPeriod = (event) => {
    const distances = points.map((point) => {
      const box = point.getBoundingClientRect();
      return Math.hypot(box.x + box.width / 2 - event.x, box.y + box.height / 2 - event.y);
    });
    const minDistance = Math.min(...distances);
    if (minDistance > 40) return;
    stopPlayback();
    showPeriod(distances.indexOf(minDistance));
  };

  area.onpointermove = area.onpointerdown = showNearestPeriod;
  slider.oninput = () => {
    stopPlayback();
    showPeriod(slider.valueAsNumber);
  };
  playButton.onclick = () => {
    if (timer) return stopPlayback();
    if (slider.value === slider.max) showPeriod(0);
    playButton.textContent = "Pause";
    const advancePlayback = () => (slider.value === slider.max ? stopPlayback() : showPeriod(slider.valueAsNumber + 1));
    timer = setInterval(advancePlayback, 350);
  };
  showPeriod(slider.valueAsNumber);
}

for (const wipe of document.querySelectorAll(".wipe")) {
  wipe.oninput = ({ target }) => wipe.style.setProperty("--share", `${target.value}%`);
}
