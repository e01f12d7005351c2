document.querySelector("#print").onclick = () => print();
