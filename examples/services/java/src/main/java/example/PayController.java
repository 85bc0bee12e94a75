package example;

import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestTemplate;

@RestController
public class PayController {
  private final RestTemplate http = new RestTemplate();
  private final String gateway;

  PayController(@Value("${GATEWAY_URL}") String gateway) {
    this.gateway = gateway;
  }

  @NotRepeatSubmit
  @PostMapping("/pay")
  public Object pay(@RequestBody Map<String, Object> payment) {
    return http.postForObject(gateway + "/charges", payment, Map.class);
  }
}
